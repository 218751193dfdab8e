package service

import "time"

// indexEvery is how often a server indexes the new records. A search scans those that it has not reached.
const indexEvery = 2 * time.Second

func (s *Service) index() {
	failing := false
	for {
		select {
		case <-s.stopping.Done():
			return
		case <-time.After(indexEvery):
		}
		err := s.Gate.Store.Index(s.stopping)
		if err != nil && !failing && s.stopping.Err() == nil {
			s.Gate.Log.Warn("cannot index the record, so searches are slower", "error", err)
		}
		failing = err != nil
	}
}
