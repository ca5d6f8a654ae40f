package shootmetrics

// An answer may be as large as its query makes it on the largest cluster that Kubernetes supports.
const (
	supportedNamespaces = 10_000
	supportedNodes      = 5000
	supportedPools      = 500
	// otherSeries covers the parts that do not grow with the cluster. Most are for the pods by their number of scrapes.
	otherSeries = 700
	// seriesBytes fits the longest name of a namespace, with the other labels and one sample.
	seriesBytes = 190
	// maxNameBytes is that of a node. Other names are shorter.
	maxNameBytes = 253
	// pointBytes fits a time and a number at full precision. Most samples are counts, and take half of it.
	pointBytes = 48
	// momentSeries is how many of a history's series have a sample at one moment. A batch of namespaces adds batchSeries.
	momentSeries = 45
	batchSeries  = 8
)

// limits bound the answers of one reading together.
type limits struct{ series, bytes int }

func instantLimits(perNamespace, perNode, perPool int) limits {
	series := otherSeries + perNamespace*supportedNamespaces + perNode*supportedNodes + perPool*supportedPools
	return limits{series: series, bytes: series * seriesBytes}
}

func historyLimits(r Range, batches int) limits {
	series := otherSeries + batches*batchSeries
	return limits{series: series, bytes: series*seriesBytes + r.maxMoments()*(momentSeries+batches*batchSeries)*pointBytes}
}

// minuteLimits has room for all the series of an hour. Whoever is refused a longer range asks for a shorter one.
func minuteLimits(r Range) limits {
	const most = 4 << 20
	return limits{series: otherSeries, bytes: min(most, otherSeries*(seriesBytes+r.maxMoments()*pointBytes))}
}
