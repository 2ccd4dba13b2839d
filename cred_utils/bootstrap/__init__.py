"""The wild cluster bootstrap of a linear regression, with the null imposed and CR1 errors.

No draw is refitted. For weights v, one for each bootstrap cluster, a draw's estimate is a'v and its cluster scores are
Av (Roodman, MacKinnon, Nielsen and Webb, 2019). Shapes in this package use these letters:

    N rows                  k independent columns of X      L levels of the absorbed effects
    q restrictions          G bootstrap clusters            n draws
    H error clusters. With two-way clustering they are those of each dimension and their intersections, stacked.
"""

from cred_utils.bootstrap.inference import DEFAULT_DRAWS, BootstrapWarning, Draws, Result, WildClusterBootstrap

__all__ = ["DEFAULT_DRAWS", "BootstrapWarning", "Draws", "Result", "WildClusterBootstrap"]
