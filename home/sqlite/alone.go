package sqlite

// Alone runs work, which must not call Write, while writers wait for it. Behind a
// long Script they would otherwise give up when their busy timeout runs out.
func (db *DB) Alone(work func() error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	return work()
}
