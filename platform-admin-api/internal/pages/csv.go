package pages

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/rpcserver"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// batchWriteTimeout is how long a visitor may take to receive one batch of rows.
const batchWriteTimeout = time.Minute

// sendCSV sends batches that are encoded already.
func (s site) sendCSV(w http.ResponseWriter, r *http.Request, name string, batches iter.Seq2[[]byte, error]) {
	excel, err := flagIn(here(r), "excel")
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-%s.csv"`, name, time.Now().UTC().Format("20060102-1504")+caveatsMark(w.Header())))
	if r.Method == http.MethodHead {
		return
	}
	if excel {
		// Without a byte order mark, Excel reads UTF-8 in the system's code page.
		_, _ = io.WriteString(w, "\ufeff") // the next write reports any error
	}
	if err := sendBatches(w, batches); err != nil {
		_ = rpcserver.SanitizeError(r.Context(), s.Logger, r.URL.Path, err) // for its log entry
		// Cutting the connection is the only way left to say that the file is not whole.
		panic(http.ErrAbortHandler)
	}
}

func sendBatches(w http.ResponseWriter, batches iter.Seq2[[]byte, error]) error {
	connection := http.NewResponseController(w)
	for batch, err := range batches {
		if err != nil {
			return err
		}
		if err := connection.SetWriteDeadline(time.Now().Add(batchWriteTimeout)); err != nil {
			return err
		}
		if _, err := w.Write(batch); err != nil {
			return err
		}
		if err := connection.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// caveatsMark tells those who download in a browser, and so see no headers, to read the page.
func caveatsMark(header http.Header) string {
	if header.Get(caveatHeader) != "" {
		return "-with-caveats"
	}
	return ""
}

var notInFileName = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// fileName adds the name of the cluster or the organization that a file is limited to.
func fileName(ctx context.Context, r *store.Reader, at link, list string) (string, error) {
	// The list has checked both.
	organization, _ := organizationOf(at)
	cluster, _ := idIn(at, "cluster_id")
	subject, err := subjectName(ctx, r, organization, cluster)
	if subject == "" {
		return list, err
	}
	plain := strings.Trim(notInFileName.ReplaceAllString(subject, "-"), "-")
	return list + "-" + cmp.Or(plain[:min(len(plain), 60)], cmp.Or(cluster, organization).String()), err
}
