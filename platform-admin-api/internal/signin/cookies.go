package signin

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/securecookie"
)

// maxCookieValue leaves room for the name within the 4,096 bytes that browsers keep.
const maxCookieValue = 3900

// cookies signs and checks ours. The signature covers a cookie's name, so that none can stand in for another.
type cookies struct {
	codec  *securecookie.SecureCookie
	secure bool
}

// expiring is a cookie's content. The browser's own expiry binds nobody who has copied the cookie.
type expiring[T attempt | session] struct {
	Value   T
	Expires time.Time
}

func newCookies(s Settings, secure bool) cookies {
	// Another issuer or client has other users, even where the secret was copied.
	key := hmac.New(sha256.New, []byte(s.SessionSecret))
	fmt.Fprintf(key, "%q %q", strings.TrimRight(string(s.IssuerURL), "/"), s.ClientID)
	return cookies{codec: securecookie.New(key.Sum(nil), nil).SetSerializer(securecookie.JSONEncoder{}).MaxLength(maxCookieValue), secure: secure}
}

// full adds the prefix with which browsers refuse the cookie from a neighbouring host, such as a shoot's ingress.
func (c cookies) full(name string) string {
	if c.secure {
		return "__Host-" + name
	}
	return name
}

// write uses Lax, because the way back from the issuer starts on another site.
func (c cookies) write(w http.ResponseWriter, name, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: c.full(name), Value: value, Path: "/", MaxAge: maxAge, Secure: c.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func (c cookies) remove(w http.ResponseWriter, name string) { c.write(w, name, "", -1) }

// keepNewest removes all but the last few cookies with a prefix. Browsers send the oldest first.
func (c cookies) keepNewest(w http.ResponseWriter, r *http.Request, prefix string, few int) {
	found := slices.DeleteFunc(r.Cookies(), func(cookie *http.Cookie) bool { return !strings.HasPrefix(cookie.Name, c.full(prefix)) })
	for _, cookie := range found[:max(0, len(found)-few)] {
		c.remove(w, strings.TrimPrefix(cookie.Name, c.full("")))
	}
}

func set[T attempt | session](c cookies, w http.ResponseWriter, name string, value T, expires time.Time) error {
	signed, err := c.codec.Encode(name, expiring[T]{value, expires})
	if err == nil {
		c.write(w, name, signed, max(1, int(time.Until(expires).Seconds())))
	}
	return err
}

func get[T attempt | session](c cookies, header http.Header, name string) (value T, found bool) {
	var content expiring[T]
	cookie, err := (&http.Request{Header: header}).Cookie(c.full(name))
	if err != nil || c.codec.Decode(name, cookie.Value, &content) != nil || !time.Now().Before(content.Expires) {
		return value, false
	}
	return content.Value, true
}
