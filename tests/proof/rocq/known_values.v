(* Only textbook facts speak of these definitions, so no generated proof would notice a wrong one. *)
Require Import Farcheck.Limits.

Ltac decide_cases := repeat match goal with |- context [when (?j < ?c) ?a ?b] =>
  (rewrite (when_true (j < c) a b) by lra) || (rewrite (when_false (j < c) a b) by lra) end.

Goal forall A, determinant 3 A =
  A 0 0 * (A 1 1 * A 2 2 - A 1 2 * A 2 1) - A 0 1 * (A 1 0 * A 2 2 - A 1 2 * A 2 0)
  + A 0 2 * (A 1 0 * A 2 1 - A 1 1 * A 2 0).
Proof.
  intro A; unfold determinant; replace 3 with (INR 3) by (simpl; lra); rewrite count_nat.
  cbn [by_minors sum_first INR]; rewrite ?Rplus_0_l; decide_cases; rewrite ?Rplus_0_l; replace (1 + 1) with 2 by lra.
  unfold whole_power; rewrite !Int_part_whole; simpl; ring.
Qed.

Goal forall a, lambda_max 1 (fun _ _ => a) = a.
Proof.
  intro a; unfold lambda_max; match goal with |- the 0 ?P = _ => destruct (the_spec 0 P) as [(y & U & <-) _] end.
  - exists a; split; [exists (fun _ => 1) | intro y]; unfold form; rewrite !sum_single; [lra |].
    intro U; replace (y 0 * (a * y 0)) with (a * (y 0 * y 0)) by ring; rewrite U; lra.
  - unfold form; rewrite !sum_single in *; transitivity (a * (y 0 * y 0)); [| rewrite U]; ring.
Qed.

Definition squared (p : point) := p 0 * p 0.
Lemma first_coordinate x : point_of 1 x 0 = x 0. Proof. apply when_true; split; [apply whole_number | lra]. Qed.
Lemma squared_gradient x : gradient 1 squared x 0 = 2 * x 0.
Proof.
  apply slope_derive, (derivable_pt_lim_ext (fun t => (x 0 + t) * (x 0 + t))).
  - intro; unfold squared, identity; rewrite first_coordinate, when_true by auto; ring.
  - pose proof (slope_add _ _ 0 _ _ (slope_constant (x 0) 0) (slope_variable 0)) as S.
    apply (slope_equal _ _ _ _ (slope_mul _ _ 0 _ _ S S)); ring.
Qed.

Goal forall mu, convex 1 squared mu <-> mu <= 2.
Proof.
  unfold convex, squared; split.
  - intro H; specialize (H (fun _ => 0) (fun _ => 1) (1 / 2)).
    rewrite !first_coordinate, sum_single, pow2_sqrt in H; lra.
  - intros H x y t T; rewrite !first_coordinate, sum_single, pow2_sqrt by apply pow2_ge_0.
    assert (0 <= (2 - mu) * (t * (1 - t)) * (x 0 - y 0) ^ 2); [| lra].
    apply Rmult_le_pos, pow2_ge_0; apply Rmult_le_pos; nra.
Qed.
