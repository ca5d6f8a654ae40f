package fleet

// What is unknown is nil throughout this package. These two convert.

// OrZero returns what the pointer points to, or the zero value.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// OrNil returns a pointer to the value, or nil if it is zero.
func OrNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
