"""Reading histories: `importing` leads, `documents` opens the files, and each format has a reader."""
