"""What can be asked of a meeting. Each kind of change is one small record, which `apply` carries out."""
