"""What crosses between the host and the guest, and how."""
