# Read before each of a package's R scripts. Calls that would install a library do nothing.
local({
  disarm <- function(library, ...) {
    space <- asNamespace(library)
    for (name in grep("^(install([._]|$)|update[._]packages|restore$|pkg_install$|pak$)", names(space), value = TRUE)) {
      unlockBinding(name, space)
      assign(name, function(...) invisible(NULL), envir = space)
    }
  }
  for (library in c("utils", "remotes", "devtools", "pak", "renv", "BiocManager")) {
    if (isNamespaceLoaded(library)) disarm(library) else setHook(packageEvent(library, "onLoad"), disarm)
  }
})
