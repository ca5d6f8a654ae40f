// Package promresolver turns a Shoot's UID, or a Fundament cluster id, into a
// client for that shoot's Prometheus. With [Options.ByShootUID] it needs only a plain Gardener.
//
// A [Resolver] follows the garden's Shoots through one watch. The first query
// for a shoot reads its URL, password and CA; after that the garden is asked
// again only when the shoot answers 401, its certificate or connection fails,
// or some hours have passed. Rotations therefore heal within one request, and the
// previous password stays as a fallback until the shoot accepts the new one.
//
// Members of a garden project can edit a shoot's monitoring secret, so its URL
// and its answers are untrusted. Every client that this package hands out
//
//   - speaks only https, to a Seed's ingress domain or else [Options.AllowedHosts], and never to a link-local address;
//   - trusts the system roots, [Options.ExtraRoots] and that one shoot's CA;
//   - follows no redirect, uses no proxy, and stops reading at [MaxResponseBytes].
//
// Only a few large answers are read at once, and fewer from one garden namespace. [Target.Read]
// also holds an answer to a limit of the caller's, and counts it until it is decoded.
//
// Time is the caller's to bound, through the context. Branch on failures with [KindOf].
//
// With [Options.Central], all clusters share one store such as Thanos or Mimir,
// and every selector of a query must include [Target.Matcher].
package promresolver
