<HTML><body>Not found</body></HTML>
