<!DOCTYPE html>
<p>Not found
