"""Reports, trends and comparisons as documents, and documents as SVG, PDF, HTML or text."""
