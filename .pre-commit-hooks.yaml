- id: knockon-check
  name: knockon check
  description: Shows what the change affects, the tests to run and the untested lines
  # The installed knockon, since a second version might refuse the history that the first wrote.
  language: system
  entry: knockon check --require unknown
  # Named files would count as changed in every line, and a deleted one would be left out.
  pass_filenames: false
  always_run: true
  # The answer is the point, and pre-commit hides the output of a hook that passes.
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
