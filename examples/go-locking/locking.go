// Package locking has a mutex whose deadlock detection is switched on by an environment variable.
package locking

import (
	"os"
	"strconv"

	"github.com/sasha-s/go-deadlock"
)

func init() {
	enabled, _ := strconv.ParseBool(os.Getenv("DEADLOCK_DETECTION_ENABLED"))
	deadlock.Opts.Disable = !enabled
}

// Quota is an amount that several goroutines draw on.
type Quota struct {
	mutex deadlock.Mutex
	used  int
}

// Use adds to what is used.
func (q *Quota) Use(amount int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.used += amount
}

// UseWithin adds to a quota and to its parent, which is always locked first.
func (q *Quota) UseWithin(parent *Quota, amount int) {
	parent.mutex.Lock()
	defer parent.mutex.Unlock()
	parent.used += amount
	q.Use(amount)
}
