"""Claims: writing them, admitting them, and keeping them true to their evidence."""
