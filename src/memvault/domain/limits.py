"""Bounds on input. The owner can change those in `ReadLimits` through the settings."""

MIB = 1024 * 1024
QUERY_CHARS_MAX = 8_000
NOTE_CHARS_MAX = 200_000
RESULT_CHARS_MAX = 2_000
RESULTS_MAX = 200
REQUEST_BYTES_MAX = 4 * MIB
