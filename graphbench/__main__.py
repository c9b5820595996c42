from graphbench.cli.app import main

main()
