"""What users give: folders, tables, matrices and clips."""
