from softcrawl._cli import main

main()
