"""Stand-ins for GitHub and Jenkins, on loopback."""
