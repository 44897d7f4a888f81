"""The commands of health. `status` stands apart, so that it loads next to nothing."""
