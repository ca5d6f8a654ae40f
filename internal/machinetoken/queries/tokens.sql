-- name: TokenAdd :execrows
INSERT INTO fleetview.tokens (name, hash, expires) VALUES (@name, @hash, now() + make_interval(secs => @seconds::float8))
ON CONFLICT (name) DO NOTHING;

-- name: TokenList :many
SELECT name, created, expires, (expires <= now())::boolean AS expired FROM fleetview.tokens ORDER BY name;

-- name: TokenGetByHash :one
SELECT name, created, expires, (expires <= now())::boolean AS expired FROM fleetview.tokens WHERE hash = @hash;

-- name: TokenDelete :execrows
DELETE FROM fleetview.tokens WHERE name = @name;
