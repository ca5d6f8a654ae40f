package columns

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

func (l List[Row]) inFile() List[Row] {
	return slices.DeleteFunc(slices.Clone(l), func(c Column[Row]) bool { return c.CSV == nil && c.DatedCSV == nil })
}

// EncodeHeading returns the first line of the file.
func (l List[Row]) EncodeHeading() []byte {
	var names []string
	for _, c := range l.inFile() {
		names = append(names, c.Name)
	}
	var encoded bytes.Buffer
	_ = csv.NewWriter(&encoded).WriteAll([][]string{names}) // a buffer never fails
	return encoded.Bytes()
}

// EncodeRows returns further lines. It belongs in a heavy read's turn, since it costs as much as the read.
func (l List[Row]) EncodeRows(rows []Row, fresh fleetstore.Freshness) []byte {
	var encoded bytes.Buffer
	file := csv.NewWriter(&encoded)
	written := l.inFile()
	record := make([]string, len(written))
	for _, row := range rows {
		for i, c := range written {
			if c.CSV != nil {
				record[i] = c.CSV(row)
			} else {
				record[i] = c.DatedCSV(row, fresh)
			}
		}
		_ = file.Write(record) // a buffer never fails
	}
	file.Flush()
	return encoded.Bytes()
}

// gardenerObserved is when a row's facts were read from Gardener. own is the time of its own Shoot, which may be nil.
func gardenerObserved(own *time.Time, fresh fleetstore.Freshness) string {
	return instant(cmp.Or(own, fresh.GardenRead()))
}

func gardenerAge(own *time.Time, fresh fleetstore.Freshness) string {
	read := cmp.Or(own, fresh.GardenRead())
	if read == nil {
		return ""
	}
	return whole(new(int64(max(0, fresh.Now.Sub(*read).Seconds()))))
}

// when begins a report's file. A range has no column month, so that it cannot pass for one.
func when[Row any](within history.Span, isMonth bool) List[Row] {
	if isMonth {
		return List[Row]{constant[Row]("month", within.Start.Format(history.MonthLayout))}
	}
	return List[Row]{constant[Row]("start", instant(&within.Start)), constant[Row]("end", instant(&within.End))}
}

func constant[Row any](name, value string) Column[Row] {
	return Column[Row]{Name: name, CSV: func(Row) string { return value }}
}
