// Package registry supplies the facts by which a box's downloads are judged:
// which requests are plain reads at a package registry, a code host or a
// documentation site, which parts of such a request the box chose, and which
// names it could have copied from somewhere else. It decides nothing.
package registry
