"""python -m llmvendor"""

from llmvendor.cli import main

main()
