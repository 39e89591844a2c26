# Both hooks always run on everything: a citation goes stale when a source changes, while its document does not.
- id: certify-links
  name: certify links
  description: Check every citation, and the certificates that are cited
  entry: certify links
  args: ["."]
  language: python
  pass_filenames: false
  always_run: true
- id: certify-check
  name: certify check
  description: Replay the certificates under ./certificates
  entry: certify check --quiet
  language: python
  pass_filenames: false
  always_run: true
