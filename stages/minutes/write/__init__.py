"""From a transcript to minutes: picking and wording."""
