"""What every part uses: the limits, and the wording of messages."""
