package fit

// FollowAnchor sets X from the user's anchor, for a route that has no use for
// the rest of Start.
func (j *Job) FollowAnchor() error {
	m, err := j.convexModel()
	if err != nil {
		return err
	}
	if err = j.fromUsersAnchor(m); err == nil {
		j.faceConstraints()
	}
	return err
}
