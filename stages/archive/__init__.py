"""All meetings of an output folder together: search, questions, actions, and forgetting one."""
