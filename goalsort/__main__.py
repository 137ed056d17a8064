# pyright: reportMissingImports=false
from .app.cli import main

main()
