package organs

// Task returns the message that a job other than Think is about.
func (r *Request) Task() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Recording returns the sound that a model is to listen to.
func (r *Request) Recording(listener Config) (Media, error) {
	if media := r.Task().Media; len(media) == 1 {
		return media[0], nil
	}
	return Media{}, listener.Fault(ErrRejected, "%s listens to one recording at a time; give it one", listener.Model)
}

// Continues reports whether a later request may begin as this one does. Only then is a cache worth its price of writing.
func (r *Request) Continues() bool { return len(r.Tools) > 0 || len(r.Messages) > 1 }
