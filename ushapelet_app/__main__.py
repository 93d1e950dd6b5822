from ushapelet_app.cli import main

raise SystemExit(main())
