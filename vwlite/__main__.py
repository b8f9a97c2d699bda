from vwlite.cli.main import main

main()
