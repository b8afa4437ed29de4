title: "spacy-pieces"
description: >-
  Look at the pieces of three checkpoints, or train, evaluate and package a
  part-of-speech tagger on pieces. Override a variable after the project's folder:
  `python -m spacy project run cpu . --vars.folder path/to/UD_English-EWT`.

vars:
  lang: "en"
  # Files are ${folder}/${treebank}-ud-${train}.conllu, and likewise dev and test.
  # `python -m spacy project assets` downloads them from ${url} into assets/.
  url: "https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.14"
  folder: "assets"
  treebank: "en_ewt"
  train: "train"
  dev: "dev"
  test: "test"
  checkpoint: "sentence-transformers/all-MiniLM-L6-v2"
  epochs: 12
  # For a GPU, set these to "gpu" and 0.
  hardware: "cpu"
  gpu_id: -1
  version: "0.1.0"

directories: ["assets", "corpus", "training", "metrics", "packages"]

assets:
  - dest: "assets/${vars.treebank}-ud-train.conllu"
    url: "${vars.url}/${vars.treebank}-ud-train.conllu"
    description: "Universal Dependencies English EWT (CC BY-SA 4.0): training set"
  - dest: "assets/${vars.treebank}-ud-dev.conllu"
    url: "${vars.url}/${vars.treebank}-ud-dev.conllu"
    description: "Development set"
  - dest: "assets/${vars.treebank}-ud-test.conllu"
    url: "${vars.url}/${vars.treebank}-ud-test.conllu"
    description: "Test set"

workflows:
  all:
    - pieces
  quick:
    - sample-cpu
  quick-transformer:
    - sample-transformer
  cpu:
    - convert
    - train-cpu
    - evaluate-cpu
    - package-cpu
  transformer:
    - convert
    - configure-transformer
    - train-transformer
    - evaluate-transformer
    - package-transformer
  quick-chinese:
    - sample-chinese
  chinese:
    - convert
    - train-chinese
    - evaluate-chinese

commands:
  - name: pieces
    help: "Print the pieces that BERT, RoBERTa and XLM-R give a sample in several scripts."
    script:
      - "python scripts/print_pieces.py configs/pieces.cfg samples/texts.txt google-bert/bert-base-cased FacebookAI/roberta-base FacebookAI/xlm-roberta-base"
    no_skip: true

  - name: sample-cpu
    help: "Run the cpu workflow on the sample treebank."
    script:
      - "python -m spacy project run cpu . --vars.folder samples --vars.treebank en_sample --vars.checkpoint '${vars.checkpoint}' --vars.epochs 30"
    no_skip: true

  - name: sample-transformer
    help: "Run the transformer workflow on the sample treebank."
    script:
      - "python -m spacy project run transformer . --vars.folder samples --vars.treebank en_sample --vars.checkpoint '${vars.checkpoint}' --vars.epochs 100"
    no_skip: true

  - name: convert
    help: "Convert the treebank to spaCy's format, ten sentences a doc."
    script:
      - "python -m spacy convert '${vars.folder}/${vars.treebank}-ud-${vars.train}.conllu' corpus --n-sents 10"
      - "python -m spacy convert '${vars.folder}/${vars.treebank}-ud-${vars.dev}.conllu' corpus --n-sents 10"
      - "python -m spacy convert '${vars.folder}/${vars.treebank}-ud-${vars.test}.conllu' corpus --n-sents 10"
    deps:
      - "${vars.folder}/${vars.treebank}-ud-${vars.train}.conllu"
      - "${vars.folder}/${vars.treebank}-ud-${vars.dev}.conllu"
      - "${vars.folder}/${vars.treebank}-ud-${vars.test}.conllu"
    outputs:
      - "corpus/${vars.treebank}-ud-${vars.train}.spacy"
      - "corpus/${vars.treebank}-ud-${vars.dev}.spacy"
      - "corpus/${vars.treebank}-ud-${vars.test}.spacy"

  - name: configure-transformer
    help: "Write the config of a tagger that fine-tunes the checkpoint."
    script:
      - "python -m spacy pieces init-config training/${vars.treebank}-transformer.cfg --lang ${vars.lang} --pipeline morphologizer --name '${vars.checkpoint}' --${vars.hardware} --force"
    outputs:
      - "training/${vars.treebank}-transformer.cfg"

  - name: train-cpu
    help: "Train a tagger on the checkpoint's input embeddings, without torch."
    script:
      - "python -m spacy train configs/cpu.cfg --output training/${vars.treebank}-cpu --paths.train corpus/${vars.treebank}-ud-${vars.train}.spacy --paths.dev corpus/${vars.treebank}-ud-${vars.dev}.spacy --training.max_epochs ${vars.epochs} --gpu-id ${vars.gpu_id} --nlp.lang ${vars.lang} --vars.name '${vars.checkpoint}'"
    deps:
      - "configs/cpu.cfg"
      - "corpus/${vars.treebank}-ud-${vars.train}.spacy"
      - "corpus/${vars.treebank}-ud-${vars.dev}.spacy"
    outputs:
      - "training/${vars.treebank}-cpu/model-last"

  - name: evaluate-cpu
    help: "Score the cpu tagger on the test set, with the treebank's tokens."
    script:
      - "python -m spacy evaluate training/${vars.treebank}-cpu/model-last corpus/${vars.treebank}-ud-${vars.test}.spacy --gold-preproc --gpu-id ${vars.gpu_id} --output metrics/${vars.treebank}-cpu.json"
    deps:
      - "training/${vars.treebank}-cpu/model-last"
      - "corpus/${vars.treebank}-ud-${vars.test}.spacy"
    outputs:
      - "metrics/${vars.treebank}-cpu.json"

  - name: package-cpu
    help: "Build the cpu tagger's wheel, under packages/."
    script:
      - "python -m spacy package training/${vars.treebank}-cpu/model-last packages --name cpu_${vars.treebank} --version ${vars.version} --build wheel --force"
    deps:
      - "training/${vars.treebank}-cpu/model-last"
    no_skip: true

  - name: train-transformer
    help: "Fine-tune the checkpoint. It needs the transformer extra."
    script:
      - "python -m spacy train training/${vars.treebank}-transformer.cfg --output training/${vars.treebank}-transformer --paths.train corpus/${vars.treebank}-ud-${vars.train}.spacy --paths.dev corpus/${vars.treebank}-ud-${vars.dev}.spacy --training.max_epochs ${vars.epochs} --gpu-id ${vars.gpu_id}"
    deps:
      - "training/${vars.treebank}-transformer.cfg"
      - "corpus/${vars.treebank}-ud-${vars.train}.spacy"
      - "corpus/${vars.treebank}-ud-${vars.dev}.spacy"
    outputs:
      - "training/${vars.treebank}-transformer/model-last"

  - name: evaluate-transformer
    help: "Score the transformer tagger on the test set, with the treebank's tokens."
    script:
      - "python -m spacy evaluate training/${vars.treebank}-transformer/model-last corpus/${vars.treebank}-ud-${vars.test}.spacy --gold-preproc --gpu-id ${vars.gpu_id} --output metrics/${vars.treebank}-transformer.json"
    deps:
      - "training/${vars.treebank}-transformer/model-last"
      - "corpus/${vars.treebank}-ud-${vars.test}.spacy"
    outputs:
      - "metrics/${vars.treebank}-transformer.json"

  - name: package-transformer
    help: "Build the transformer tagger's wheel, under packages/."
    script:
      - "python -m spacy package training/${vars.treebank}-transformer/model-last packages --name transformer_${vars.treebank} --version ${vars.version} --build wheel --force"
    deps:
      - "training/${vars.treebank}-transformer/model-last"
    no_skip: true

  - name: sample-chinese
    help: "Run the chinese workflow on the sample treebank."
    script:
      - "python -m spacy project run chinese . --vars.folder samples --vars.treebank zh_sample --vars.epochs 30"
    no_skip: true

  - name: train-chinese
    help: "Train a Chinese tagger on pieces and their sounds. It needs the zh extra, and vars that name a Chinese treebank."
    script:
      - "python -m spacy train configs/zh.cfg --output training/${vars.treebank}-chinese --paths.train corpus/${vars.treebank}-ud-${vars.train}.spacy --paths.dev corpus/${vars.treebank}-ud-${vars.dev}.spacy --training.max_epochs ${vars.epochs} --gpu-id ${vars.gpu_id}"
    deps:
      - "configs/zh.cfg"
      - "corpus/${vars.treebank}-ud-${vars.train}.spacy"
      - "corpus/${vars.treebank}-ud-${vars.dev}.spacy"
    outputs:
      - "training/${vars.treebank}-chinese/model-last"

  - name: evaluate-chinese
    help: "Score the Chinese tagger on the test set."
    script:
      - "python -m spacy evaluate training/${vars.treebank}-chinese/model-last corpus/${vars.treebank}-ud-${vars.test}.spacy --gpu-id ${vars.gpu_id} --output metrics/${vars.treebank}-chinese.json"
    deps:
      - "training/${vars.treebank}-chinese/model-last"
      - "corpus/${vars.treebank}-ud-${vars.test}.spacy"
    outputs:
      - "metrics/${vars.treebank}-chinese.json"
