from wordtree.cli import main

main()
