from memvault.cli.main import main

main()
