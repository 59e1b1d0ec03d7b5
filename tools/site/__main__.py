from tools.site.build import main

main()
