"""All reading of dates: in names and headers, in deadlines, in questions and in flags."""
