#!/bin/sh
# Connects in the namespace of leak.sh until a balancer narrows its range, and prints the range that it saw last.
# shellcheck disable=SC2016 # this is Perl
exec nsenter --net=/run/netns/web perl -MIO::Socket::INET -e '
  my $range;
  for (1 .. 150) {
    my $client = IO::Socket::INET->new("127.0.0.1:8080") or die $!;
    $client->sockopt(SO_LINGER, pack("ii", 1, 0));
    close $client;
    for (1 .. 20) {
      open my $file, "<", "/proc/sys/net/ipv4/ip_local_port_range" or die $!;
      $range = <$file>;
      print $range and exit if $range =~ /^40001/;
      select undef, undef, undef, 0.01;
    }
  }
  print $range'
