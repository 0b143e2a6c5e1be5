version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
  except:
    # No release before the option could generate Go without naming a package itself.
    - FILE_SAME_GO_PACKAGE
