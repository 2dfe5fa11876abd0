# Publishes the whole app on GitHub Pages. Copy this to .github/workflows/ in your copy of Talweg's repository,
# and in Settings > Pages choose "GitHub Actions" as the source.
name: Talweg site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install --constraint constraints.txt ".[site]"
      # Add a course's own with --surfaces FOLDER, --lessons FOLDER and --plugin FILE.
      - run: talweg export app -o site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
