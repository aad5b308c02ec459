"""What the build refuses."""
