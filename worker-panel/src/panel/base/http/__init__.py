"""Requests and answers, and the contract that they are checked against."""
