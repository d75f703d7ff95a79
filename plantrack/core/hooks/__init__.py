"""What the hosts and git call."""
