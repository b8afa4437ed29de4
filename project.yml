title: "spacy-pieces"
description: "Look at the pieces of three checkpoints."

workflows:
  all:
    - pieces

commands:
  - name: pieces
    help: "Print the pieces that BERT, RoBERTa and XLM-R give a sample in several scripts."
    script:
      - "python scripts/print_pieces.py configs/pieces.cfg samples/texts.txt google-bert/bert-base-cased FacebookAI/roberta-base FacebookAI/xlm-roberta-base"
    no_skip: true
