"""What the panel costs, and keeping that within Cloudflare's free plan."""
