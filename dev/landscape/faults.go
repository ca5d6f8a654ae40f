package landscape

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// misbehave answers for the faults that never reach the engine, and reports whether it did.
func misbehave(w http.ResponseWriter, r *http.Request, fault Fault) bool {
	switch fault {
	case Forbidden:
		http.Error(w, "forbidden", http.StatusForbidden)
	case Unavailable:
		http.Error(w, "no healthy upstream", http.StatusServiceUnavailable)
	case Throttled:
		http.Error(w, "slow down", http.StatusTooManyRequests)
	case NotFound:
		http.NotFound(w, r)
	case BinaryError:
		_, password, _ := r.BasicAuth()
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprintf(w, "panic\x00\xff\xfe %s %s\n\x1b[2J%s", r.Header.Get("Authorization"), password, bytes.Repeat([]byte("\x00é"), 2000))
	case Redirect:
		http.Redirect(w, r, r.URL.Path, http.StatusFound)
	case Hang:
		<-r.Context().Done()
	case HTML:
		_, _ = io.WriteString(w, "<!doctype html><title>Sign in</title><form></form>")
	case EndlessBody:
		for spaces, err := bytes.Repeat([]byte(" "), 64<<10), error(nil); err == nil; {
			_, err = w.Write(spaces)
		}
	case GzipBomb:
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(bomb())
	case EmptySamples, TinySeries, ManyLabels, DeepNesting:
		_, _ = io.WriteString(w, answerStart)
		_, _ = w.Write(oversized()[fault])
	case Stalls:
		_, _ = io.WriteString(w, answerStart)
		_, _ = w.Write(oversized()[TinySeries][:1<<20])
		<-r.Context().Done()
	default:
		return false
	}
	return true
}

var bomb = sync.OnceValue(func() []byte {
	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	_, _ = packer.Write(bytes.Repeat([]byte(" "), 1<<20)) // a bytes.Buffer cannot fail
	_ = packer.Close()
	return bytes.Repeat(member.Bytes(), 64) // gzip members may follow one another
})

const answerStart = `{"status":"success","data":{"resultType":"vector","result":[`

var oversized = sync.OnceValue(func() map[Fault][]byte {
	list := func(start, item, end string, size int) []byte {
		body := []byte(start)
		for i := 0; len(body) < size; i++ {
			body = append(body, strings.Replace(item, "#", strconv.Itoa(i), 1)...)
		}
		return append(bytes.TrimSuffix(body, []byte(",")), end+"]}}"...)
	}
	return map[Fault][]byte{
		EmptySamples: list("", "{},", "", 15<<20),
		TinySeries:   list("", `{"metric":{"part":"nodes","node":"#"},"value":[1,"1"]},`, "", 3<<20),
		ManyLabels:   list(`{"metric":{`, `"#":"",`, "}}", 3<<20),
		DeepNesting:  list(`{"":`, "[[[[[[[[", "", 3<<20),
	}
})
