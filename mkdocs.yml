site_name: surescore
site_description: Metrics of models and graded runs, with confidence intervals and paired tests
# Plain file names, so that site/index.html works without a server.
use_directory_urls: false
exclude_docs: /hooks/
hooks: [docs/hooks/pages.py]

theme:
  name: readthedocs
  highlightjs: false # It would be fetched from another host. Pygments colours the code instead.
  navigation_depth: 3
extra_css: [manual.css]

markdown_extensions:
  - codehilite: { guess_lang: false, noclasses: true }
  - toc: { permalink: "¶", toc_depth: 3 }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start: index.md
  - One model:
      - guides/how-sure.md
      - guides/which-metric.md
      - guides/slices.md
      - guides/audit.md
  - Comparing:
      - guides/is-b-better.md
      - guides/luck.md
      - guides/which-algorithm.md
      - guides/release-gate.md
  - Scores and risks:
      - guides/threshold.md
      - guides/calibration.md
      - guides/scorecards.md
  - LLMs:
      - guides/grades.md
      - guides/prompt-change.md
      - logs.md
  - Other truths:
      - guides/numbers.md
      - guides/tags.md
      - guides/soft-labels.md
      - dependence.md
  - Your tools:
      - guides/from-scikit-learn.md
      - guides/training-loop.md
      - guides/other-tools.md
      - guides/large-data.md
      - guides/spark.md
  - Reference:
      - input.md
      - saved-rows.md
      - reference/metrics.md
      - reference/python.md
      - command.md
      - reference/flags.md
      - reference/combinations.md
      - results.md
      - plots.md
      - report.md
      - examples.md
  - Evidence:
      - methods.md
      - methods/grades.md
      - methods/slices.md
      - methods/runs-and-best.md
      - methods/proxy-and-anytime.md
      - methods/numbers.md
      - methods/distributions-and-sets.md
      - methods/top.md
      - measurements.md
  - Contributing:
      - architecture.md
      - adding-a-metric.md
      - writing.md
