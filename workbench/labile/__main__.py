from labile.cli.main import main

raise SystemExit(main())
