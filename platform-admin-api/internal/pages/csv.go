package pages

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/fleetview-dev/fleetview/common/rpc"
)

// batchWriteTimeout is how long a visitor may take to receive one batch of rows.
const batchWriteTimeout = time.Minute

func sendCSV[Row any](s site, w http.ResponseWriter, r *http.Request, name string, columns []column[Row], batches iter.Seq2[[]Row, error]) {
	excel, err := flagIn(here(r), "excel")
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-%s.csv"`, name, time.Now().UTC().Format("20060102-1504")))
	if excel {
		// Without a byte order mark, Excel reads UTF-8 in the system's code page.
		_, _ = io.WriteString(w, "\ufeff") // the next write reports any error
	}
	if err := streamCSV(w, columns, batches); err != nil {
		_ = rpc.SanitizeError(r.Context(), s.Logger, r.URL.Path, err) // for its log entry
		// Cutting the connection is the only way left to say that the file is not whole.
		panic(http.ErrAbortHandler)
	}
}

func streamCSV[Row any](w http.ResponseWriter, columns []column[Row], batches iter.Seq2[[]Row, error]) error {
	file, connection := csv.NewWriter(w), http.NewResponseController(w)
	send := func(records [][]string) error {
		if err := connection.SetWriteDeadline(time.Now().Add(batchWriteTimeout)); err != nil {
			return err
		}
		if err := file.WriteAll(records); err != nil {
			return err
		}
		return connection.Flush()
	}
	heading := make([]string, len(columns))
	for i, column := range columns {
		heading[i] = column.name
	}
	if err := send([][]string{heading}); err != nil {
		return err
	}
	for rows, err := range batches {
		if err != nil {
			return err
		}
		records := make([][]string, len(rows))
		for i, row := range rows {
			for _, column := range columns {
				records[i] = append(records[i], column.value(row))
			}
		}
		if err := send(records); err != nil {
			return err
		}
	}
	return nil
}
