"""What people read: the HTML report, the site and the figure style."""
