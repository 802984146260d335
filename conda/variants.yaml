python:
  - 3.13.* *_cp313
