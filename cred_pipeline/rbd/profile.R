# Read before each of a package's R scripts. Calls that would install a library or open the data viewer do nothing.
local({
  disarm <- function(library, ...) {
    space <- asNamespace(library)
    idle <- "^(install([._]|$)|update[._]packages|restore$|activate$|pkg_install$|pak$|View$)"
    for (name in grep(idle, names(space), value = TRUE)) {
      unlockBinding(name, space)
      assign(name, function(...) invisible(NULL), envir = space)
    }
  }
  for (library in c("utils", "remotes", "devtools", "pak", "renv", "BiocManager")) {
    if (isNamespaceLoaded(library)) disarm(library) else setHook(packageEvent(library, "onLoad"), disarm)
  }

  # Then comes the package's own profile, from the working folder or else the package's root.
  own <- Filter(file.exists, c(".Rprofile", file.path(Sys.getenv("CRED_PACKAGE"), ".Rprofile")))
  if (length(own)) source(own[1], chdir = TRUE)
})
